// What the tarball, the RPM and the jar hold, and what they need.
#include "shipped/shipped.h"
#include "support/expect.h"

namespace topicconf::testing {
namespace {

/// Every program and shared library of the three.
Words shipped_code(const TempDir& dir) {
  return lines_of(output_of(R"(cd "$DIR"; jar -xf "$JAR"; rpm2cpio "$RPM" | cpio -id --quiet
      find "$DIR" "$TARBALL" -type f \( -name '*.so' -o -name '*.so.*' -o -path '*/bin/*' \))",
                            {"DIR=" + dir.path(), "JAR=" + shipped("dist", "", ".jar"),
                             "RPM=" + shipped("dist", "", ".rpm"), "TARBALL=" + unpacked().path()}));
}

TEST(DistFiles, NeedNothingButGlibc228AndNameNoPathOfTheBuild) {
  const TempDir dir;
  const Words files = shipped_code(dir);
  EXPECT_EQ(files.size(), 7U);
  for (const std::string& file : files) {
    const Words named = {"FILE=" + file};
    EXPECT_EQ(output_of(R"(readelf --dynamic "$FILE" | sed -n 's/.*\(NEEDED\|PATH\).*\[\(.*\)\]/\2/p' |
        sed -E '/^(lib(c|m|dl|rt|pthread|topicconf)|ld-linux-x86-64)\.so\.[0-9]$|^\$ORIGIN$/d')",
                        named),
              "")
        << file;
    EXPECT_EQ(
        output_of(R"({ echo GLIBC_2.28; objdump -p "$FILE" | grep -o 'GLIBC_.*'; } | sort -V | tail -n 1)",
                  named),
        "GLIBC_2.28\n")
        << file;
    EXPECT_EQ(read_file(file).find(source_file("")), std::string::npos) << file;
  }
  EXPECT_EQ(
      output_of("rpm -qp --requires " + shipped("dist", "", ".rpm") +
                R"( | sed -E '/^(lib(c|m|dl|rt|pthread)\.so|ld-linux|rtld|rpmlib|config)/d' | sort -u)"),
      "/bin/sh\n/usr/sbin/useradd\n");
}

TEST(DistFiles, EachCarriesTheLicencesOfWhatItBundles) {
  const TempDir dir;
  shipped_code(dir);
  for (const std::string& folder : {unpacked() / "share/doc/topicconf/licences/",
                                    dir / "usr/share/doc/topicconf/licences/", dir / "META-INF/licences/"}) {
    const std::string versions = read_file(folder + "VERSIONS.txt");
    for (const std::string name : {"boost", "cli11", "cyrus-sasl2", "fmtlib", "gcc-runtime", "openssl",
                                   "prometheus-cpp", "re2", "spdlog", "sqlite3", "libyaml", "zookeeper"}) {
      EXPECT_TRUE(has(versions, name + " "));
      EXPECT_TRUE(has(read_file(folder + name + ".txt"), "opyright")) << folder << name;
    }
    EXPECT_TRUE(has(read_file(folder + "Apache-2.0"), "Apache License"));
  }
}

}  // namespace
}  // namespace topicconf::testing
