package topicconf.kafka;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Reaches into Kafka's objects. Scala prefixes the names of private fields differently in each release. */
final class Reflection {
  // A search goes over every member of a class, which is too slow to repeat for each log.
  private static final Map<Class<?>, Map<String, Optional<Field>>> FIELDS = new ConcurrentHashMap<>();
  private static final Map<Class<?>, Map<String, Method>> METHODS = new ConcurrentHashMap<>();

  private Reflection() {}

  static Field fieldNamed(Object owner, String name) throws NoSuchFieldException {
    return find(owner, name)
        .orElseThrow(() -> new NoSuchFieldException(owner.getClass().getName() + " has no " + name));
  }

  static boolean has(Object owner, String name) {
    return find(owner, name).isPresent();
  }

  private static Optional<Field> find(Object owner, String name) {
    return FIELDS.computeIfAbsent(owner.getClass(), type -> new ConcurrentHashMap<>())
        .computeIfAbsent(name, first -> search(owner.getClass(), name));
  }

  private static Optional<Field> search(Class<?> owner, String name) {
    for (Class<?> type = owner; !type.getName().startsWith("java."); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())
            && (field.getName().equals(name) || field.getName().endsWith("$$" + name))) {
          field.setAccessible(true);
          return Optional.of(field);
        }
      }
    }
    return Optional.empty();
  }

  static Object named(Object owner, String name) throws ReflectiveOperationException {
    return fieldNamed(owner, name).get(owner);
  }

  /** The field may be final. */
  static void set(Object owner, String name, Object value) {
    try {
      fieldNamed(owner, name).set(owner, value);
    } catch (ReflectiveOperationException failure) {
      throw new UnsupportedOperationException(failure);
    }
  }

  /** What a closure has captured of that type, itself or in a closure that it wraps. */
  static <T> T holding(Object closure, Class<T> type) throws ReflectiveOperationException {
    for (Field field : closure.getClass().getDeclaredFields()) {
      field.setAccessible(true);
      Object captured = field.get(closure);
      if (type.isInstance(captured)) {
        return type.cast(captured);
      }
      if (captured instanceof Supplier) {
        return holding(captured, type);
      }
    }
    throw new NoSuchFieldException("the broker is no " + type.getName());
  }

  /** An object of a direct subclass with the fields of {@code original}. No constructor runs. */
  static <T> T copyAs(Class<T> subclass, Object original) throws ReflectiveOperationException {
    Class<?> unsafe = Class.forName("sun.misc.Unsafe");
    Field instance = unsafe.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    T copy =
        subclass.cast(unsafe.getMethod("allocateInstance", Class.class).invoke(instance.get(null), subclass));
    for (Field field : subclass.getSuperclass().getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers())) {
        field.setAccessible(true);
        field.set(copy, field.get(original));
      }
    }
    return copy;
  }

  static Object call(Object owner, String name) throws ReflectiveOperationException {
    Map<String, Method> known = METHODS.computeIfAbsent(owner.getClass(), type -> new ConcurrentHashMap<>());
    Method method = known.get(name);
    if (method == null) {
      method = owner.getClass().getMethod(name);
      known.put(name, method);
    }
    return method.invoke(owner);
  }

  /** The items of a collection of Java's, or of any release of Scala's. */
  static List<Object> items(Object collection) {
    List<Object> items = new ArrayList<>();
    if (collection instanceof Iterable) {
      ((Iterable<?>) collection).forEach(items::add);
      return items;
    }
    scala.collection.Iterator<?> each = ((scala.collection.Iterable<?>) collection).iterator();
    while (each.hasNext()) {
      items.add(each.next());
    }
    return items;
  }
}
