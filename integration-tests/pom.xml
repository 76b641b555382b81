<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.keelmq</groupId>
    <artifactId>keelmq</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>keelmq-integration-tests</artifactId>
  <description>Tests that start processes, a browser, a replica set or RocketMQ, and the architecture rules</description>

  <properties>
    <forkCount>4</forkCount>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.keelmq</groupId>
      <artifactId>keelmq-tools</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.rocketmq</groupId>
      <artifactId>rocketmq-client</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.38.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Failsafe runs all tests, so that they share one set of JVMs. -Dtest can still name a *Test. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <excludes>
            <exclude>**/*</exclude>
          </excludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <includes>
            <include>**/*IT.java</include>
            <include>**/*Test.java</include>
          </includes>
          <!-- The longest classes happen to come first in this order. -->
          <runOrder>reversealphabetical</runOrder>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <systemPropertyVariables>
            <keelmq.checkout>${project.basedir}/..</keelmq.checkout>
            <keelmq.archive>${project.basedir}/../tools/${build.folder}/keelmq-${project.version}.tar.gz</keelmq.archive>
            <!-- RocketMQ's store unmaps files through Netty's Unsafe support. It is built for Netty 4.1, but gets our
                 4.2 here, which turns that support off from Java 25. -->
            <io.netty.noUnsafe>false</io.netty.noUnsafe>
            <!-- Without a name server the official client would ask a public host for one. -->
            <rocketmq.namesrv.addr>127.0.0.1:1</rocketmq.namesrv.addr>
            <rocketmq.client.logRoot>${project.build.directory}/client-logs</rocketmq.client.logRoot>
            <rocketmq.log.root>${project.build.directory}/client-logs</rocketmq.log.root>
            <!-- The settings in mqadmin's jar would come first, and write to the user's home. -->
            <rmq.logback.configurationFile>rmq.client.logback.xml</rmq.logback.configurationFile>
            <rocketmq.client.localOffsetStoreDir>${project.build.directory}/client-offsets</rocketmq.client.localOffsetStoreDir>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The tests drive one version of RocketMQ's store and mqadmin, which share their jars with the client. -->
    <profile>
      <id>default-client</id>
      <activation>
        <property>
          <name>!rocketmq.version</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-store</artifactId>
          <version>${rocketmq.version}</version>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>io.github.aliyunmq</groupId>
              <artifactId>rocketmq-shaded-slf4j-api-bridge</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-tools</artifactId>
          <version>${rocketmq.version}</version>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>org.apache.rocketmq</groupId>
              <artifactId>rocketmq-auth</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>other-client</id>
      <activation>
        <property>
          <name>rocketmq.version</name>
        </property>
      </activation>
      <dependencies>
        <!-- Later clients have the signing hook in their own jar. -->
        <dependency>
          <groupId>org.apache.rocketmq</groupId>
          <artifactId>rocketmq-acl</artifactId>
          <version>${rocketmq.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <testExcludes>
                <exclude>**/HandBackIT.java</exclude>
              </testExcludes>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <excludes>
                <exclude>**/HandBackIT.java</exclude>
              </excludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
