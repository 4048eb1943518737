package io.pinotsorted.multistage;

import io.pinotsorted.planner.control.QueryInterceptor;
import io.pinotsorted.planner.result.ResultStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Objects;
import javax.ws.rs.core.HttpHeaders;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.pinot.broker.requesthandler.BrokerRequestHandler;
import org.apache.pinot.common.response.BrokerResponse;
import org.apache.pinot.spi.trace.RequestContext;
import org.apache.pinot.spi.trace.RequestScope;
import org.apache.pinot.spi.trace.Tracing;
import org.apache.pinot.spi.utils.CommonConstants;
import org.apache.pinot.sql.parsers.SqlNodeAndOptions;
import org.jspecify.annotations.Nullable;

/**
 * Sends each query through the interceptor. It is a proxy because the interface names Jackson's
 * types, which Pinot's distribution relocates.
 */
record SwitchedHandler(BrokerRequestHandler pinot, QueryInterceptor interceptor)
    implements InvocationHandler {
  // The parameters of handleRequest.
  private static final int STATEMENT = 1;
  private static final int CONTEXT = 3;
  private static final int HEADERS = 4;

  static BrokerRequestHandler around(BrokerRequestHandler pinot, QueryInterceptor interceptor) {
    return (BrokerRequestHandler)
        Proxy.newProxyInstance(
            BrokerRequestHandler.class.getClassLoader(),
            new Class<?>[] {BrokerRequestHandler.class},
            new SwitchedHandler(pinot, interceptor));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Exception {
    if (!method.getName().equals("handleRequest")
        || arguments.length <= HEADERS
        || !(arguments[STATEMENT] instanceof SqlNodeAndOptions parsed)) {
      return call(method, arguments);
    }
    ResultStream stream = ResultStream.current();
    return stream == null
        ? handle(parsed, method, arguments)
        : stream.answer(parsed, () -> handle(parsed, method, arguments));
  }

  private BrokerResponse handle(SqlNodeAndOptions parsed, Method method, Object[] arguments)
      throws Exception {
    RequestContext context = (RequestContext) arguments[CONTEXT];
    return interceptor.handle(
        parsed,
        new QueryInterceptor.Request() {
          @Override
          public BrokerResponse run(SqlNodeAndOptions statement) throws Exception {
            if (statement.equals(parsed)) {
              return (BrokerResponse) call(method, arguments);
            }
            // A context keeps its error. The statement has the time that is left, from now.
            try (RequestScope again = Tracing.getTracer().createRequestScope()) {
              again.setRequestArrivalTimeMillis(System.currentTimeMillis());
              arguments[STATEMENT] = statement;
              arguments[CONTEXT] = again;
              return (BrokerResponse) call(method, arguments);
            }
          }

          @Override
          public String sql() {
            return context.getQuery();
          }

          @Override
          public @Nullable ResultStream stream() {
            return ResultStream.current();
          }

          @Override
          public @Nullable String database() {
            String header =
                arguments[HEADERS] instanceof HttpHeaders headers
                    ? headers.getHeaderString(CommonConstants.DATABASE)
                    : null;
            return header != null ? header : parsed.getOptions().get(CommonConstants.DATABASE);
          }
        });
  }

  private Object call(Method method, Object[] arguments) throws IllegalAccessException {
    try {
      return method.invoke(pinot, arguments);
    } catch (InvocationTargetException e) {
      throw ExceptionUtils.<RuntimeException>rethrow(Objects.requireNonNull(e.getCause()));
    }
  }
}
