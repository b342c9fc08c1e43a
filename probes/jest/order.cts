// Jest's own sequencer, which also decides whether workers are worth starting, with some files moved ahead.
import order = require('../js/order.ts');

interface Test {
  path: string;
}

const [base, first] = require(`${__filename}.json`) as [string, string[]];
const Sequencer: new () => { sort(tests: Test[]): Test[] | Promise<Test[]> } = require(base).default;

class Hastener extends Sequencer {
  override async sort(tests: Test[]): Promise<Test[]> {
    return order.hastened(await super.sort(tests), ({ path }) => path, first);
  }
}

export = Hastener;
