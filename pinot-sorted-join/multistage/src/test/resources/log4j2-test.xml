<?xml version="1.0" encoding="UTF-8"?>
<Configuration>
  <Appenders>
    <Console name="console" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %p %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <!-- Many tests fail a query on purpose. Run with -Dtest.log=warn to see why one did. -->
    <Root level="${sys:test.log:-off}">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
