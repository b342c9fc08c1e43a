// What each kind of edit to a Go module selects once it is traced. `go test` itself says which tests it breaks.
import { beforeAll, expect, test } from 'vitest';
import { type Edit, withEdit } from '../support/edits.ts';
import { sharedRepository } from '../support/project.ts';
import { describeWithGo } from '../support/toolchains.ts';
import { chosen } from './support.ts';

const SHOP = 'shop/shop.go';
const TESTS = 'shop/shop_test.go';
const check = (name: string, claim: string, first = '') =>
  `func Test${name}(t *testing.T) {\n\t${first}if !(${claim}) {\n\t\tt.Fatal("no")\n\t}\n}\n`;

const FILES = {
  'go.mod': 'module shop\n\ngo 1.21\n',
  'money/money.go': 'package money\n\nfunc Cents(whole int) int { return whole * 100 }\n',
  'shop/notice.md': 'Closed',
  'shop/testdata/hours.txt': '9-5',
  'shop/rates.go': `package shop

import "sync"

var (
	once  sync.Once
	rate  int
	cache = map[string]int{}
	limit = sync.OnceValue(loadLimit)
)

func Rate() int {
	once.Do(func() { rate = loadRate() })
	return rate
}

func Price(name string) int {
	if price, ok := cache[name]; ok {
		return price
	}
	price := lookUp(name)
	cache[name] = price
	return price
}
`,
  'shop/kitchen.go': `package shop

import "sync"

var (
	opening        sync.Once
	orders, plates = make(chan int), make(chan int)
)

func open() { go cook() }

func cook() {
	for order := range orders {
		plates <- order * 2
	}
}

func Serve(order int) int {
	opening.Do(open)
	orders <- order
	return <-plates
}
`,
  [SHOP]: `package shop

import (
	_ "embed"
	"os"
	"strings"

	"shop/money"
)

const (
	Small = iota
	Large
)

const seats = 4

//go:embed notice.md
var notice string

var commands = map[string]func() int{
	"open":  func() int { return 1 },
	"close": func() int { return 2 },
}

type Item struct{ Name string }

func loadRate() int          { return 7 }
func loadLimit() int         { return 8 }
func lookUp(name string) int { return len(name) }
func Seats() int             { return seats }
func Total() int             { return money.Cents(2) }
func Shout(text string) string {
	return strings.ToUpper(text)
}

func Hours() string {
	text, _ := os.ReadFile("testdata/hours.txt")
	return string(text)
}

func Adder(step int) func(int) int {
	return func(value int) int { return value + step }
}
`,
  [TESTS]: `package shop

import (
	"fmt"
	"testing"
)

${check('RateFirst', 'Rate() > 0')}
${check('Rate', 'Rate() == 7')}
${check('LimitFirst', 'limit() > 0')}
${check('Limit', 'limit() == 8')}
${check('PriceFirst', 'Price("tea") > 0')}
${check('Price', 'Price("tea") == 3')}
${check('Seats', 'Seats() == 4', 't.Parallel()\n\t')}
${check('ServeFirst', 'Serve(1) > 0')}
${check('Serve', 'Serve(1) == 2')}
${check('Size', 'Large == 1')}
${check('Total', 'Total() == 200')}
${check('Hours', 'Hours() == "9-5"')}
${check('Open', 'commands["open"]() == 1')}
${check('Close', 'commands["close"]() == 2')}
${check('Item', 'fmt.Sprint(Item{"tea"}) == "{tea}"')}
${check('Notice', 'notice == "Closed"')}
func TestAdder(*testing.T) {
	if Adder(1)(1) != 2 {
		panic("no")
	}
}

func ExampleShout() {
	fmt.Println(Shout("a"))
	// Output: A
}
`,
};
const ALL = [TESTS];

/** An edit, the tests that it breaks, and the others that it selects. */
const EDITS: Record<string, [Edit, string[], string[]?]> = {
  'a function in another package': [['money/money.go', '100', '10'], ['TestTotal']],
  'a function that a parallel test does not wait for': [[SHOP, 'ToUpper', 'ToLower'], ['ExampleShout']],
  'a constant': [[SHOP, 'seats = 4', 'seats = 5'], ['TestSeats']],
  'a constant that iota moves': [[SHOP, '\tLarge', '\tMedium\n\tLarge'], ['TestSize']],
  'what sync.Once ran for an earlier test': [[SHOP, 'return 7', 'return 6'], ['TestRate'], ['TestRateFirst']],
  'what OnceValue was handed from another file': [
    [SHOP, 'return 8', 'return 6'],
    ['TestLimit'],
    ['TestLimitFirst'],
  ],
  'what filled a map for an earlier test': [
    [SHOP, 'len(name)', 'len(name) + 1'],
    ['TestPrice'],
    ['TestPriceFirst'],
  ],
  'a goroutine that an earlier test started': [
    ['shop/kitchen.go', '* 2', '* 3'],
    ['TestServe'],
    ['TestServeFirst'],
  ],
  'one function in a table': [[SHOP, 'return 2 }', 'return 3 }'], ['TestClose']],
  'a method that fmt finds, in a new file': [
    { 'shop/item.go': 'package shop\n\nfunc (Item) String() string { return "" }\n' },
    ['TestItem'],
  ],
  'a function that shadows a built-in one': [
    [SHOP, 'type Item', 'func len(string) int { return 9 }\n\ntype Item'],
    ['TestPrice'],
    ['TestPriceFirst'],
  ],
  "an example's output": [[TESTS, 'Output: A', 'Output: B'], ['ExampleShout']],
  'a new test': [[TESTS, 'func Example', `${check('New', 'false')}\nfunc Example`], ['TestNew']],
  'a file that a test reads': [{ 'shop/testdata/hours.txt': '9-6' }, ['TestHours']],
  'an unused function, with an import that its package has': [
    { 'shop/tips.go': 'package shop\n\nimport "shop/money"\n\nfunc Tip() int { return money.Cents(1) }\n' },
    [],
  ],
  'a file for another system': [{ 'shop/shop_plan9.go': 'package shop\n\nfunc init() { rate = 1 }\n' }, []],
};

describeWithGo('edits to a traced Go module', () => {
  const project = sharedRepository(FILES);
  beforeAll(async () => {
    const { counts, warnings } = await project().json('run', '--all');
    expect({ counts, warnings }).toEqual({ counts: { passed: 18, failed: 0, skipped: 0 }, warnings: [] });
  });

  test.each(Object.entries(EDITS))('%s', (_, [edit, broken, others = []]) =>
    withEdit(project(), FILES, edit, async () => {
      const { stdout } = await project().exec(['go', 'test', '-vet=off', './shop']);
      expect([...stdout.matchAll(/^--- FAIL: (\w+)/gm)].map(([, name]) => name)).toEqual(broken);
      expect(await chosen(project())).toEqual([...broken, ...others].sort());
    }),
  );

  test.each<[string, Edit]>([
    ['an embedded document', { 'shop/notice.md': 'Open' }],
    ['a new init function', { 'shop/start.go': 'package shop\n\nfunc init() { cache["tea"] = 1 }\n' }],
    [
      'a new TestMain',
      { 'shop/main_test.go': 'package shop\n\nimport "testing"\n\nfunc TestMain(*testing.M) {}\n' },
    ],
    ['an import that the package did not have', [SHOP, '"os"', '"os"\n\t_ "time/tzdata"']],
  ])('%s selects every test of the package', (_, edit) =>
    withEdit(project(), FILES, edit, async () => {
      const { tests, skipped, skipped_tests } = await project().json('select');
      expect([...new Set(tests.map(({ file }) => file)), skipped, skipped_tests]).toEqual([...ALL, [], 0]);
    }),
  );

  test('a second run of the same edit runs nothing', () =>
    withEdit(project(), FILES, [SHOP, 'return seats', 'return 0 + seats'], async () => {
      expect((await project().json('run')).counts.passed).toBe(1);
      expect((await project().json('run')).counts.passed).toBe(0);
    }));
});
