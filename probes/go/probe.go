// Package probe is laid into each traced package under that package's name, by an overlay that leaves the files on
// disk alone. The copies share their state through the linker, so no import is added between packages.
//
// Entering a function stamps its cell with the present epoch. Each span starts a new epoch, and at its end has used
// every cell whose stamp is no older. The file keeps to the language of Go 1.12, which a go.mod may ask for.
package probe

import (
	thresherOS "os"
	thresherRuntime "runtime"
	thresherStrconv "strconv"
	thresherStrings "strings"
	thresherSync "sync"
	thresherSyscall "syscall"
	_ "unsafe"
)

// A cache that is filled this often in one test with nothing new is not watched for the rest of that test.
const thresherIdleFillings = 2000

// The overlay sets this for a run with -race.
const thresherDetectsRaces = false

// A thresherBlock holds the cells of one file's functions, or the one cell of something that was opened or read.
type thresherBlock = struct {
	Name  string
	Cells []uint32
}

// A thresherIdleness counts the fillings of one cache that brought nothing new, since the latest test began.
type thresherIdleness = struct{ Test, Fillings int }

type thresherEvent = struct{ Kind, Name string }

type thresherState = struct {
	thresherSync.Mutex
	Log     *thresherOS.File
	Blocks  []thresherBlock
	Events  map[thresherEvent]*uint32
	Running map[string]bool
	Saved   map[[2]*uint32]bool
	Begun   int
	RestAt  uint32
}

//go:linkname thresherNow thresher.now
var thresherNow uint32

//go:linkname thresherShared thresher.shared
var thresherShared thresherState

// This is how the go command learns what a test has opened. Its own flag for that misses TestMain and init.
//
//go:linkname thresherSetLogger internal/testlog.SetLogger
func thresherSetLogger(interface {
	Getenv(string)
	Stat(string)
	Open(string)
	Chdir(string)
})

// The runtime has these two only where it detects races.
//
//go:linkname thresherRaceDisable runtime.RaceDisable
func thresherRaceDisable()

//go:linkname thresherRaceEnable runtime.RaceEnable
func thresherRaceEnable()

var _ = thresherStart()

func thresherStart() bool {
	if thresherNow > 0 {
		return false
	}
	thresherNow = 1
	folder := thresherOS.Getenv("THRESHER_GO_LOGS")
	if folder == "" {
		return false
	}
	thresherOS.Unsetenv("THRESHER_GO_LOGS")
	shared := &thresherShared
	shared.Events, shared.Running = map[thresherEvent]*uint32{}, map[string]bool{}
	shared.Saved, shared.RestAt = map[[2]*uint32]bool{}, 1
	name := folder + "/" + thresherStrconv.Itoa(thresherOS.Getpid())
	shared.Log, _ = thresherOS.OpenFile(name, thresherOS.O_WRONLY|thresherOS.O_CREATE|thresherOS.O_EXCL, 0600)
	thresherSetLogger(thresherLogger{})
	return true
}

func thresherAdd(path string, cells []uint32) bool {
	thresherShared.Lock()
	defer thresherShared.Unlock()
	thresherShared.Blocks = append(thresherShared.Blocks, thresherBlock{"code\t" + path, cells})
	thresherShared.Log.WriteString("load\t" + path + "\n")
	return true
}

// thresherLocked does some work on the shared state, and returns its result.
//
// To the race detector, a lock would order the goroutines that take it, and so hide races between them. There a new
// goroutine takes it, and the detector is not told that the caller waits for that one.
func thresherLocked(work func() uint32) uint32 {
	if thresherDetectsRaces {
		done := make(chan uint32)
		go func() {
			thresherShared.Lock()
			result := work()
			thresherShared.Unlock()
			thresherRaceDisable()
			done <- result
			thresherRaceEnable()
		}()
		thresherRaceDisable()
		defer thresherRaceEnable()
		return <-done
	}
	thresherShared.Lock()
	defer thresherShared.Unlock()
	return work()
}

// thresherMark stands in for a plain store under the race detector, which would report that.
//
//go:norace
func thresherMark(cell *uint32) { *cell = thresherNow }

//go:norace
func thresherNextEpoch() uint32 {
	thresherNow++
	return thresherNow
}

// thresherWrite logs what was used since an epoch, less what a keeper is known to be made from, and then a last line.
//
//go:norace
func thresherWrite(since uint32, keeper *uint32, last string) bool {
	var lines []byte
	for _, block := range thresherShared.Blocks {
		for at, stamp := range block.Cells {
			if stamp < since {
				continue
			}
			if pair := [2]*uint32{keeper, &block.Cells[at]}; keeper != nil {
				if thresherShared.Saved[pair] {
					continue
				}
				thresherShared.Saved[pair] = true
			}
			lines = append(append(lines, block.Name...), '\t')
			lines = append(thresherStrconv.AppendInt(lines, int64(at), 10), '\n')
		}
	}
	if keeper != nil && lines == nil {
		return false
	}
	if _, err := thresherShared.Log.Write(append(append(lines, last...), '\n')); err != nil {
		// With no test's end in it, the rest of the log says nothing.
		thresherShared.Log = nil
	}
	return true
}

// thresherBegin returns what ends the test. One test may call another, which then begins nothing.
func thresherBegin(name string) func() {
	shared := &thresherShared
	since := thresherLocked(func() uint32 {
		if shared.Log == nil || shared.Running[name] || thresherStrings.Contains(name, "/") {
			return 0
		}
		if len(shared.Running) == 0 {
			thresherWrite(shared.RestAt, nil, "rest")
		}
		shared.Running[name] = true
		shared.Begun++
		return thresherNextEpoch()
	})
	if since == 0 {
		return func() {}
	}
	return func() {
		thresherLocked(func() uint32 {
			delete(shared.Running, name)
			shared.RestAt = thresherNextEpoch()
			thresherWrite(since, nil, "test\t"+name)
			return 0
		})
	}
}

// thresherExit logs what TestMain did after the last test.
func thresherExit(status int) int {
	thresherShared.Lock()
	defer thresherShared.Unlock()
	if thresherShared.Log != nil && len(thresherShared.Running) == 0 {
		thresherWrite(thresherShared.RestAt, nil, "rest")
	}
	return status
}

// thresherFilling starts the span in which a result is worked out to be kept. It returns 0 where that is not watched.
//
//go:norace
func thresherFilling(idle *thresherIdleness) uint32 {
	if idle.Test == thresherShared.Begun && idle.Fillings >= thresherIdleFillings {
		return 0
	}
	return thresherLocked(thresherNextEpoch)
}

// thresherFilled ends that span.
func thresherFilled(keeper *uint32, idle *thresherIdleness, last string, since uint32) {
	if since == 0 {
		return
	}
	thresherLocked(func() uint32 {
		if idle.Test != thresherShared.Begun {
			idle.Test, idle.Fillings = thresherShared.Begun, 0
		}
		if thresherShared.Log == nil || !thresherWrite(since, keeper, last) {
			idle.Fillings++
		}
		return 0
	})
}

type thresherLogger struct{}

func (thresherLogger) Getenv(name string) { thresherNote("variable", name) }
func (thresherLogger) Stat(name string)   { thresherNote("probe", thresherAbsolute(name)) }
func (thresherLogger) Chdir(name string)  { thresherNote("probe", thresherAbsolute(name)) }

// Open is called for a program that is started, too.
func (thresherLogger) Open(name string) {
	var callers [24]uintptr
	frames := thresherRuntime.CallersFrames(callers[:thresherRuntime.Callers(2, callers[:])])
	kind := "open"
	for more := true; more && kind == "open"; {
		var frame thresherRuntime.Frame
		frame, more = frames.Next()
		if frame.Function == "os.StartProcess" {
			thresherNote("program", name)
			return
		} else if thresherStrings.Contains(frame.File, "@v") && !thresherStrings.Contains(frame.File, "toolchain@v") {
			// Another module may keep what it has read, where no filling shows that.
			kind = "shared open"
		} else if thresherIsTraced(frame.File) {
			break
		}
	}
	thresherNote(kind, thresherAbsolute(name))
}

func thresherIsTraced(file string) bool {
	found := thresherLocked(func() uint32 {
		for _, block := range thresherShared.Blocks {
			if thresherStrings.HasPrefix(block.Name, "code\t") && thresherStrings.HasSuffix(file, block.Name[len("code\t"):]) {
				return 1
			}
		}
		return 0
	})
	return found == 1
}

// thresherAbsolute keeps the two parts apart, and avoids os.Getwd, which would call the logger again.
func thresherAbsolute(name string) string {
	folder, _ := thresherSyscall.Getwd()
	return folder + "\x00" + name
}

func thresherNote(kind, name string) {
	shared := &thresherShared
	thresherLocked(func() uint32 {
		cell := shared.Events[thresherEvent{kind, name}]
		if cell == nil {
			cells := make([]uint32, 1)
			line := kind + "\t" + thresherStrings.NewReplacer("\t", " ", "\n", " ").Replace(name)
			shared.Blocks = append(shared.Blocks, thresherBlock{line, cells})
			cell = &cells[0]
			shared.Events[thresherEvent{kind, name}] = cell
		}
		thresherMark(cell)
		return 0
	})
}
