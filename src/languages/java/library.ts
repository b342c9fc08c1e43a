// What the JDK and common libraries can do with the repository's files.
import { abilityTable, longestMatch } from '../ability-table.ts';
import type { Ability } from '../outline.ts';

/** By the simple name of a class or a method. */
export const ABILITIES_OF_WORDS = abilityTable([
  [
    ['read'],
    `getResource getResources getResourceAsStream getSystemResource getSystemResourceAsStream ResourceBundle
    ServiceLoader openStream CsvFileSource`,
  ],
  [
    ['read', 'roam'],
    'File Files Paths Path FileInputStream FileReader RandomAccessFile FileChannel ZipFile JarFile',
  ],
  [['read', 'list'], 'listFiles walkFileTree newDirectoryStream DirectoryStream'],
  [['spawn'], 'ProcessBuilder Process'],
  [['import'], 'URLClassLoader ToolProvider SelectPackages'],
]);

/** The longest match wins, and any other package may read. */
const PACKAGES = abilityTable([
  [
    [],
    `java javax.annotation javax.inject jakarta.annotation org.junit junit org.opentest4j org.hamcrest org.assertj
    org.mockito org.testng com.google.common com.google.errorprone org.jspecify org.jetbrains.annotations lombok`,
  ],
  [['read'], 'java.util.logging java.sql com.google.common.io'],
  // These find classes by scanning, or by the names in a resource.
  [
    ['read', 'import'],
    `org.springframework io.quarkus io.micronaut jakarta.enterprise javax.enterprise jakarta.persistence
    javax.persistence org.hibernate org.eclipse.sisu org.codehaus.plexus.testing org.codehaus.plexus.PlexusContainer
    org.reflections io.github.classgraph com.tngtech.archunit io.cucumber org.apache.ibatis org.jboss.arquillian
    com.google.common.reflect.ClassPath com.google.common.testing.AbstractPackageSanityTests`,
  ],
]);

export function abilitiesOfPackage(name: string): Ability[] {
  return longestMatch(PACKAGES, name) ?? ['read'];
}
