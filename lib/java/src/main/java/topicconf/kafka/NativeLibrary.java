package topicconf.kafka;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;

/**
 * Loads the library that the jar carries. No static initializer does this, because its failure would surface
 * as an Error that names no cause.
 */
final class NativeLibrary {
  private static final String FILE = "libtopicconf-jni.so";
  private static final String DIRECTORY_PROPERTY = "topicconf.native.dir";

  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load() {
    if (loaded) {
      return;
    }
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch") + libc();
    String parent = System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir"));
    try (InputStream library = NativeLibrary.class.getResourceAsStream(platform + "/" + FILE)) {
      if (library == null) {
        throw failure("this jar has none for " + platform,
            "run the broker on x86-64 Linux with glibc, or build the jar on this platform with ./dev jar");
      }
      loadCopy(library, Paths.get(parent).toAbsolutePath());
    } catch (IOException | InvalidPathException cause) {
      throw failure("it cannot be unpacked into " + parent + " (" + cause + ")",
          "name a writable directory with -D" + DIRECTORY_PROPERTY);
    } catch (LinkageError cause) {
      throw failure(cause.getMessage(),
          "the jar from ./dev dist needs glibc 2.28 or later, and any other the libraries that it was built "
              + "with; if " + parent + " is mounted noexec, name another directory with -D"
              + DIRECTORY_PROPERTY);
    }
    loaded = true;
  }

  /** The C library that this JVM runs on. Loading code that was built for the other could crash it. */
  private static String libc() {
    if (!"Linux".equals(System.getProperty("os.name"))) {
      return "";
    }
    try (Stream<String> mapped = Files.lines(Paths.get("/proc/self/maps"), StandardCharsets.ISO_8859_1)) {
      return mapped.anyMatch(line -> line.contains("/ld-musl-") || line.contains("-musl/libc.so")) ? "-musl"
                                                                                                   : "-glibc";
    } catch (IOException | UncheckedIOException unknown) {
      return "-glibc";
    }
  }

  /** The copy is in a directory that only this user can enter, and is gone once it is mapped. */
  private static void loadCopy(InputStream library, Path parent) throws IOException {
    Path directory = Files.createTempDirectory(parent, "topicconf");
    Path file = directory.resolve(FILE);
    try {
      Files.copy(library, file);
      System.load(file.toString());
    } finally {
      // On NFS a mapped file leaves a stand-in behind, which is no reason to fail.
      file.toFile().delete();
      directory.toFile().delete();
    }
  }

  private static TopicconfException failure(String cause, String remedy) {
    return new TopicconfException(TopicconfException.Code.INTERNAL,
        "topicconf cannot load its native library: " + cause + "; " + remedy);
  }
}
