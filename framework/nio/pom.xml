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
  <artifactId>proverb-nio</artifactId>
  <description>A java.nio SelectorProvider over Proverb streams</description>

  <dependencies>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-sockets</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-core</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-shm</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-smc-r</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
