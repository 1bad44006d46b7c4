<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.proverb</groupId>
    <artifactId>proverb-programs</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>proverb-programs-harness</artifactId>
  <description>Starts programs with and without the agent, and compares them</description>

  <dependencies>
    <!-- Only so that the archive, whose command and agent are under test, is built first. -->
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-runtime</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
