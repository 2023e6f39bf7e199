<?xml version="1.0" encoding="UTF-8"?>
<!-- Run by `./dev jar`, which first builds the native library and sets the properties marked below. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>topicconf</groupId>
  <artifactId>topicconf</artifactId>
  <version>${revision}</version>
  <description>Topic configs for JVM brokers, and a guard and a policy plug-in for Apache Kafka</description>

  <properties>
    <!-- From CMake. -->
    <revision>0-SNAPSHOT</revision>
    <output.directory>${project.basedir}/target</output.directory>
    <native.directory>${project.basedir}/../../build/lib/java/native</native.directory>
    <native.libc>glibc</native.libc>
    <!-- Only `./dev dist` bundles other libraries, and names a folder that exists. -->
    <licences.directory>${output.directory}/none</licences.directory>

    <!-- Brokers in ZooKeeper mode still run on Java 8. -->
    <maven.compiler.release>8</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <!-- Every broker has these. Only the guard uses more than the first two. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>3.9.2</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>1.7.36</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>3.9.2</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <directory>${output.directory}</directory>
    <finalName>topicconf</finalName>
    <resources>
      <resource>
        <directory>${native.directory}</directory>
        <includes>
          <include>libtopicconf-jni.so</include>
        </includes>
        <targetPath>topicconf/kafka/${os.name}-${os.arch}-${native.libc}</targetPath>
      </resource>
      <resource>
        <directory>${project.basedir}/../..</directory>
        <includes>
          <include>LICENSE</include>
        </includes>
        <targetPath>META-INF</targetPath>
      </resource>
      <resource>
        <directory>${licences.directory}</directory>
        <targetPath>META-INF/licences</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.13.0</version>
        <configuration>
          <compilerArgs>
            <arg>-Xlint:all,-classfile,-options,-path,-processing</arg>
            <arg>-Werror</arg>
          </compilerArgs>
        </configuration>
      </plugin>
      <plugin>
        <!-- The tests need a ZooKeeper, so tests/embedding/jvm_test.cpp runs them. -->
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.2</version>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.4.2</version>
        <configuration>
          <forceCreation>true</forceCreation>
          <archive>
            <addMavenDescriptor>false</addMavenDescriptor>
            <manifest>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
