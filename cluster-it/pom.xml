<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.pinotsorted</groupId>
    <artifactId>pinot-sorted-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cluster-it</artifactId>
  <description>Tests across real processes</description>

  <properties>
    <!-- The cluster suite always compiles, but only -Pmulti-stage has a cluster to run it on. -->
    <excluded.tests>**/suite/*</excluded.tests>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.pinot</groupId>
      <artifactId>pinot-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.pinot</groupId>
      <artifactId>pinot-yammer</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.pinotsorted</groupId>
      <artifactId>sample-segments</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.pinotsorted</groupId>
      <artifactId>pinot-sorted-cli</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.pinotsorted</groupId>
      <artifactId>testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>command-classpath</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputFile>${project.build.directory}/classpath.txt</outputFile>
            </configuration>
          </execution>
          <!-- What a node of the local cluster has in place of Pinot's lib/ folder. -->
          <execution>
            <id>pinot-classpath</id>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>io.pinotsorted</excludeGroupIds>
              <outputFile>${project.build.directory}/pinot-classpath.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- The tests mostly wait for other processes, which need the cores more than C2 does. -->
          <argLine>${pinot.jvm.args} -Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <systemPropertyVariables>
            <log4j2.configurationFile>cluster-log4j2.xml</log4j2.configurationFile>
          </systemPropertyVariables>
          <excludes>
            <exclude>${excluded.tests}</exclude>
            <exclude>**/*$*</exclude>
          </excludes>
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
    <profile>
      <id>multi-stage</id>
      <properties>
        <multi.stage.artifacts.allowed>true</multi.stage.artifacts.allowed>
        <excluded.tests>nothing</excluded.tests>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.pinot</groupId>
          <artifactId>pinot-controller</artifactId>
          <scope>runtime</scope>
        </dependency>
        <dependency>
          <groupId>org.apache.pinot</groupId>
          <artifactId>pinot-broker</artifactId>
          <scope>runtime</scope>
        </dependency>
        <dependency>
          <groupId>org.apache.pinot</groupId>
          <artifactId>pinot-server</artifactId>
          <scope>runtime</scope>
        </dependency>
        <!-- Only so that the jar which the nodes load is built first. -->
        <dependency>
          <groupId>io.pinotsorted</groupId>
          <artifactId>pinot-sorted-join-multistage</artifactId>
          <version>${project.version}</version>
          <scope>provided</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
