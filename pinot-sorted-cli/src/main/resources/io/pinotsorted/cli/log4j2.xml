<?xml version="1.0" encoding="UTF-8"?>
<!-- The command reports failures itself. -Dpinotsorted.log=info adds Pinot's log. -->
<Configuration status="off" shutdownHook="disable">
  <Appenders>
    <Console name="stderr" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %-5level %c{1}: %msg%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <!-- At debug level it dumps the frames that it sends, and a request carries the token. -->
    <Logger name="io.grpc.netty" level="off"/>
    <Root level="${sys:pinotsorted.log:-off}">
      <AppenderRef ref="stderr"/>
    </Root>
  </Loggers>
</Configuration>
