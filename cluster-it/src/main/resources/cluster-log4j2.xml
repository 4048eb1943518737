<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <Console name="console" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %p [%t] %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="io.pinotsorted.core.control" level="info"/>
    <Root level="${sys:cluster.logLevel:-error}">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
