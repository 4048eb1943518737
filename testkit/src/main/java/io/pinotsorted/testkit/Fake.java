package io.pinotsorted.testkit;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Implements the few methods of a wide Pinot interface that a query calls; the rest throw. */
public final class Fake<T> {
  private final Class<T> type;
  private final Map<String, Function<Object[], Object>> methods = new HashMap<>();

  public Fake(Class<T> type) {
    this.type = type;
  }

  public Fake<T> on(String method, Function<Object[], Object> body) {
    methods.put(method, body);
    return this;
  }

  public T build() {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          Function<Object[], Object> body = methods.get(method.getName());
          if (body != null) {
            return body.apply(arguments);
          }
          if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
          }
          throw new UnsupportedOperationException(method.toString());
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
