package io.pinotsorted.core.group;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Set;
import org.apache.commons.lang3.reflect.FieldUtils;

/** Measures what objects keep alive, as laid out with compressed references. Each counts once. */
final class HeapWalk {
  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());

  /** The bytes that no earlier call has counted. */
  long add(Object root) throws IllegalAccessException {
    long bytes = 0;
    Deque<Object> queue = new ArrayDeque<>();
    for (offer(queue, root); !queue.isEmpty(); ) {
      Object next = queue.remove();
      Class<?> type = next.getClass();
      long own = 12;
      if (type.isArray()) {
        own = 16 + (long) Array.getLength(next) * width(type.getComponentType());
        for (Object element : next instanceof Object[] elements ? elements : new Object[0]) {
          offer(queue, element);
        }
      }
      for (Field field : FieldUtils.getAllFields(type)) {
        if (!Modifier.isStatic(field.getModifiers())) {
          own += width(field.getType());
          if (!field.getType().isPrimitive() && field.trySetAccessible()) {
            offer(queue, field.get(next));
          }
        }
      }
      bytes += (own + 7) / 8 * 8;
    }
    return bytes;
  }

  private void offer(Deque<Object> queue, Object value) {
    boolean shared = value instanceof Class || value instanceof Enum || value instanceof Thread;
    if (value != null && !shared && seen.add(value)) {
      queue.add(value);
    }
  }

  private static int width(Class<?> type) {
    return switch (type.getName()) {
      case "long", "double" -> 8;
      case "short", "char" -> 2;
      case "byte", "boolean" -> 1;
      default -> 4;
    };
  }
}
