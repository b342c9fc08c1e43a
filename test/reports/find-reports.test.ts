import { expect, test } from 'vitest';
import { findAnyReports } from '../../src/reports/find-reports.ts';
import { Project } from '../support/project.ts';

test.each([
  ['out/junit.xml', ['out/junit.xml']],
  ['out', ['out/junit.xml']],
  ['*/*.xml', ['out/junit.xml']],
  ['out/absent.xml', []],
  ['absent/*.xml', []],
])('the reports that there may be at %s', (pattern, found) => {
  const { root } = new Project().write({ 'out/junit.xml': '', 'out/run.log': '' });
  expect(findAnyReports(root, [pattern])).toEqual(found);
});
