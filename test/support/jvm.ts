import type { Project } from './project.ts';

export const JUNIT_5 = 'org.junit.jupiter:junit-jupiter:5.10.2';
export const JUNIT_4 = 'junit:junit:4.13.2';

/** A plain name is another module of the same build. */
export function pom(name: string, dependencies: string[] = [], more = '') {
  const listed = dependencies.map((dependency) => {
    const [group, artifact, version] = dependency.includes(':')
      ? dependency.split(':')
      : ['shop', dependency, '1'];
    return `<dependency><groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version></dependency>`;
  });
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>shop</groupId><artifactId>parent</artifactId><version>1</version></parent>
  <artifactId>${name}</artifactId>
  <dependencies>${listed.join('')}</dependencies>
  ${more}
</project>
`;
}

export function parentPom(...modules: string[]) {
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>parent</artifactId><version>1</version><packaging>pom</packaging>
  <description>A shop</description>
  <modules>${modules.map((name) => `<module>${name}</module>`).join('')}</modules>
  <properties><maven.compiler.release>17</maven.compiler.release></properties>
  <build><pluginManagement><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
    <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>
  </plugins></pluginManagement></build>
</project>
`;
}

export const surefire = (configuration: string, plugins = '') =>
  `<build><plugins>${plugins}<plugin><artifactId>maven-surefire-plugin</artifactId><configuration>${configuration}</configuration></plugin></plugins></build>`;

export const source = (module: string, name: string, text: string) => ({
  [`${module}/src/main/java/shop/${name}.java`]: `package shop;\n\n${text}\n`,
});

/** A class with one test, which asserts `claim`. */
export function testClass(module: string, name: string, claim: string, junit: 4 | 5 = 5, more = '') {
  const [annotation, assertions] =
    junit === 5 ? ['jupiter.api.Test', 'jupiter.api.Assertions'] : ['Test', 'Assert'];
  return {
    [`${module}/src/test/java/shop/${name}.java`]: `package shop;

import static org.junit.${assertions}.assertTrue;
import org.junit.${annotation};

public class ${name} {
  @Test
  public void holds() throws Exception {
    assertTrue(${claim});
  }
  ${more}
}
`,
  };
}

/** The names of the selected classes, or 'full'. */
export async function classesChosen(project: Project, ...args: string[]) {
  const { mode, tests, warnings, error } = await project.json('select', ...args);
  if (error || warnings.length > 0) throw new Error(error?.message ?? `${warnings}`);
  return mode === 'full' ? mode : tests.map(({ file }) => file.replace(/^.*\/|\.\w+$/g, '')).sort();
}
