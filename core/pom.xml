<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.keelmq</groupId>
    <artifactId>keelmq</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>keelmq-core</artifactId>
  <description>The broker's rules, independent of any protocol</description>

  <dependencies>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-common</artifactId>
    </dependency>
  </dependencies>
</project>
