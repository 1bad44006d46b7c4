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
  <artifactId>proverb-agent</artifactId>
  <description>The Java agent that puts a JVM's TCP sockets on SMC-R</description>

  <properties>
    <!-- The agent uses the JDK's internals, which a release hides. It has no API to document. -->
    <maven.compiler.release/>
    <maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <!-- The jar holds them all, out of the program's sight; bnd.bnd puts them there. -->
  <dependencies>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-nio</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-core</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-shm</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-iwarp</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-ibverbs</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-smc-r</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.proverb</groupId>
      <artifactId>proverb-smc-r-tcp-option</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>proverb-agent</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>--add-exports=java.base/jdk.internal.access=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.net=ALL-UNNAMED</arg>
                <arg>--add-exports=java.base/sun.nio.ch=ALL-UNNAMED</arg>
              </compilerArgs>
            </configuration>
          </execution>
          <!-- The entry point also runs on old JDKs, to say that the agent does not. -->
          <execution>
            <id>entry-point</id>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <compileSourceRoots>${project.basedir}/src/main/java8</compileSourceRoots>
              <compilerArgs combine.children="append">
                <arg>-Xlint:-options</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>${test.jvm.args} -javaagent:target/proverb-agent.jar=smc-r?exclude=plain.test</argLine>
          <systemPropertyVariables>
            <junit.jupiter.execution.timeout.default>120s</junit.jupiter.execution.timeout.default>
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
</project>
