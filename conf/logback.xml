<?xml version="1.0" encoding="UTF-8"?>
<!--
  The broker's log: format, destinations and rolling. The broker reads this file when it starts.
  It sets ${logLevel} from broker.conf and, for start-broker.sh -d, ${keelmq.log.file}.
  As long as the file is unchanged, the broker sets up the same without parsing it, which saves time and memory.
-->
<configuration>
  <!-- Messages can hold text from clients. Control characters become "?" and stack traces are indented,
       so that such text cannot forge a log line or steer a terminal. Keep this in any pattern of your own. -->
  <property name="message" value="%replace(%msg){'[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]', '?'}"/>
  <property name="stackTrace"
            value="%replace(%replace(%ex){'[\p{Cc}\p{Cf}\p{Zl}\p{Zp}&amp;&amp;[^\n\t]]', '?'}){'(?m)^', '  '}%nopex"/>
  <property name="pattern"
            value="%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %level %logger{0}: ${message}%n${stackTrace}"/>

  <!-- A broker that has the appender "file" stops using "console" once it is ready. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>${pattern}</pattern>
      <charset>UTF-8</charset>
    </encoder>
  </appender>

  <root level="WARN">
    <appender-ref ref="console"/>
  </root>

  <condition class="ch.qos.logback.core.boolex.IsPropertyDefinedCondition">
    <key>keelmq.log.file</key>
  </condition>
  <if>
    <then>
      <appender name="file" class="ch.qos.logback.core.rolling.RollingFileAppender">
        <file>${keelmq.log.file}</file>
        <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
          <fileNamePattern>${keelmq.log.file}.%i</fileNamePattern>
          <maxIndex>7</maxIndex>
        </rollingPolicy>
        <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
          <maxFileSize>32MB</maxFileSize>
        </triggeringPolicy>
        <encoder>
          <pattern>${pattern}</pattern>
          <charset>UTF-8</charset>
        </encoder>
      </appender>
      <root>
        <appender-ref ref="file"/>
      </root>
    </then>
  </if>

  <logger name="io.keelmq" level="${logLevel}"/>

  <!-- Ratis warns several times a second about a node that is down, which KeelMQ reports once.
       So it logs errors only, unless logLevel is DEBUG. -->
  <property name="ratisLevel.DEBUG" value="INFO"/>
  <logger name="org.apache.ratis" level="${ratisLevel.${logLevel}:-ERROR}"/>
  <logger name="org.apache.ratis.util.LifeCycle" level="OFF"/>
</configuration>
