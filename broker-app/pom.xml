<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.keelmq</groupId>
    <artifactId>keelmq</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>keelmq-broker-app</artifactId>
  <description>The broker: its settings, wiring and main class</description>

  <properties>
    <forkCount>4</forkCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-frontend-remoting</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-frontend-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-replication</artifactId>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <!-- Only the main class needs it; a program that embeds the broker chooses its own logging. -->
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.ratis</groupId>
      <artifactId>ratis-grpc</artifactId>
      <version>${ratis.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The default for an installation whose conf folder lacks the file. -->
      <resource>
        <directory>../conf</directory>
        <includes>
          <include>logback.xml</include>
        </includes>
        <targetPath>io/keelmq/broker/internal/launch</targetPath>
      </resource>
    </resources>
  </build>
</project>
