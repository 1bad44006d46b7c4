<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.proverb</groupId>
    <artifactId>proverb-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>proverb-programs</artifactId>
  <packaging>pom</packaging>
  <description>Unchanged programs, tested under the agent</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <!-- Each program runs on its own libraries, with nothing of Proverb's among them. -->
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <executions>
            <execution>
              <phase>package</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <outputFile>${project.build.directory}/classpath</outputFile>
                <silent>true</silent>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <argLine>-XX:+UseSerialGC -Xmx256m</argLine>
            <systemPropertyVariables>
              <junit.jupiter.execution.timeout.default>20m</junit.jupiter.execution.timeout.default>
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
    </pluginManagement>
  </build>

  <profiles>
    <!-- Large downloads, and minutes of tests. ./run selects it. -->
    <profile>
      <id>programs</id>
      <modules>
        <module>harness</module>
        <module>services</module>
        <module>kafka</module>
        <module>spark</module>
      </modules>
    </profile>
  </profiles>
</project>
