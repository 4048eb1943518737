<?xml version="1.0" encoding="UTF-8"?>
<!-- Many tests provoke failures that Pinot logs; -Dtest.log=info shows them. -->
<Configuration>
  <Appenders>
    <Console name="console" target="SYSTEM_ERR">
      <PatternLayout pattern="%d{HH:mm:ss.SSS} %p %c{1}: %m%n"/>
    </Console>
  </Appenders>
  <Loggers>
    <Root level="${sys:test.log:-off}">
      <AppenderRef ref="console"/>
    </Root>
  </Loggers>
</Configuration>
