package onnx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/slant-nn/slant/internal/format/modelfile"
	"github.com/slant-nn/slant/internal/model"
	"github.com/slant-nn/slant/internal/model/network"
)

const (
	// Before opset 7, broadcasting had other rules. A later opset than the last may change any operator.
	firstOpset, lastOpset = 7, 26

	// MaxBytes limits the size of a file.
	MaxBytes = 512 << 20
	// maxNumbers limits the constants and the layers together, so that a small file that reuses
	// or broadcasts a constant cannot fill the memory. A weight counts once in each.
	maxNumbers = 100_000_000
	maxItems   = 100 * network.MaxLayers // an exported float64 GELU takes some 60 nodes
	maxRank    = 8
)

// Read imports a network as a plain graph, which is a chain if it can be, or says which
// operator stands in the way. Unless the folder is nil, weights may be in its other files, as
// PyTorch saves them by default. The FS of an os.Root keeps links from leading out of it.
func Read(r io.Reader, folder fs.FS) (*model.Model, error) {
	var data bytes.Buffer
	if file, is := r.(fs.File); is { // growing by doubling would take three times the file's size
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), MaxBytes)) + bytes.MinRead)
		}
	}
	if _, err := data.ReadFrom(io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, err
	}
	if data.Len() > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB, which is the limit", MaxBytes>>20)
	}
	file := message{data.Bytes(), new(firstError)}
	m, err := newImporter(folder, anyRows).readModel(file)
	if errors.Is(err, errOneRow) {
		m, err = newImporter(folder, 1).readModel(file)
	}
	if file.err != nil { // any other error may only follow from this one
		return nil, file.err
	}
	return m, err
}

// importer follows the inputs through the file's nodes, and builds a graph.
type importer struct {
	folder      fs.FS
	opset       int64
	tensors     map[string]*tensor
	uses        map[string]int // how often each tensor's numbers are read
	lastUse     map[string]int
	owned       map[*float64]bool // the constants that are a layer's weights
	overridable map[string]bool   // those that the file lists as inputs too
	norms       map[string]spelledNorm
	spent       int64 // numbers

	openRows   int64 // what stands for a first axis of open size
	countsRows bool  // some node has read that from a shape
	absorbing  bool  // some node absorbs
	gathersND  bool  // some node is a GatherND
	gelu       geluSigns

	// Data always holds its rows one after another.
	rows int64
	kind element

	graph  network.Graph
	usages []usage       // of each value
	at     network.Value // the data at hand
	width  int64         // of its rows
}

func newImporter(folder fs.FS, openRows int64) *importer {
	return &importer{
		folder: folder, openRows: openRows, tensors: map[string]*tensor{}, owned: map[*float64]bool{},
		overridable: map[string]bool{}, norms: map[string]spelledNorm{}, usages: make([]usage, 1),
	}
}

// spend takes a negative count for one that has overflowed.
func (im *importer) spend(numbers int64) error {
	if numbers < 0 || numbers > maxNumbers-im.spent {
		return fmt.Errorf("the network has more than %d weights, which is the limit", maxNumbers/2)
	}
	im.spent += numbers
	return nil
}

func (im *importer) readModel(file message) (*model.Model, error) {
	if !file.has(modelGraph) || file.integer(modelIRVersion) < 1 {
		return nil, errDamaged
	}
	if file.has(modelFunctions) {
		return nil, errors.New("it defines functions of its own: inline them with onnx.inliner")
	}
	if err := im.readOpset(file); err != nil {
		return nil, err
	}
	m, err := im.readLayers(file.child(modelGraph))
	if err != nil {
		return nil, err
	}
	description, described := file.entries(modelMetadata)[descriptionKey]
	if !described {
		return m, nil
	}
	if m, err = modelfile.Described(m, description); err != nil {
		return nil, fmt.Errorf("the metadata entry %q: %w", descriptionKey, err)
	}
	return m, nil
}

func (im *importer) readLayers(graph message) (*model.Model, error) {
	if what, is := exportedOnly[graph.text(graphName)]; is {
		return im.readExported(graph, what)
	}
	if err := im.readGraph(graph); err != nil {
		return nil, err
	}
	m := &model.Model{Network: im.graph.Pruned()}
	return m, m.Validate()
}

func isStandard(domain string) bool { return domain == "" || domain == "ai.onnx" }

func (im *importer) readOpset(file message) error {
	var versions []int64
	for _, opset := range file.children(modelOpset) {
		if isStandard(opset.text(opsetDomain)) {
			versions = append(versions, opset.integer(opsetVersion))
		}
	}
	if versions == nil && slices.ContainsFunc(file.children(modelOpset), func(opset message) bool {
		return opset.text(opsetDomain) == learningDomain
	}) {
		versions = []int64{lastOpset} // it has no standard operators
	}
	if versions = slices.Compact(versions); len(versions) != 1 {
		return errors.New("it does not name one opset of the standard operators: it may be cut short")
	}
	if im.opset = versions[0]; im.opset < firstOpset || im.opset > lastOpset {
		return fmt.Errorf("it uses opset %d, and Slant reads %d to %d: export it with one of those",
			im.opset, firstOpset, lastOpset)
	}
	return nil
}

func (im *importer) readGraph(graph message) error {
	if graph.has(graphSparseInitializer) {
		return errors.New("it has sparse weights, which Slant does not read")
	}
	for _, initializer := range graph.children(graphInitializer) {
		name := initializer.text(tensorName)
		t, err := im.readTensor(initializer)
		if err == nil {
			err = im.define(name, t)
		}
		if err != nil {
			return fmt.Errorf("tensor %.80q: %w", name, err)
		}
	}
	if err := im.readInputs(graph.children(graphInput)); err != nil {
		return err
	}
	outputs := graph.children(graphOutput)
	if err := im.readNodes(graph.children(graphNode), outputs); err != nil {
		return err
	}
	return cmp.Or(im.readOutputs(outputs), im.checkSpreadGELU())
}

// readNodes takes the constants first, so that the nodes of an activation follow one another.
func (im *importer) readNodes(all, outputs []message) error {
	blame := func(i int, err error) error {
		name := cmp.Or(all[i].text(nodeName), outputOf(all[i]))
		return fmt.Errorf("operator %.40q at node %d (%.80q): %w", all[i].text(nodeOperator), i+1, name, err)
	}
	var nodes []message
	var places []int // of nodes in all
	for i, m := range all {
		if !im.givesConstant(m) {
			nodes, places = append(nodes, m), append(places, i)
		} else if err := im.readNode(m); err != nil {
			return blame(i, err)
		}
	}
	kept, err := im.foldNorms(nodes, outputs)
	if err != nil {
		return blame(places[kept[0]], err)
	}
	nodes, places = picked(nodes, kept), picked(places, kept)
	im.noteUses(nodes, outputs)
	for i := 0; i < len(nodes); {
		taken, err := im.readNext(nodes, i)
		if err != nil {
			return blame(places[i+taken], err)
		}
		i += taken
	}
	return nil
}

// givesConstant knows the Identity by which PyTorch shares equal weights.
func (im *importer) givesConstant(m message) bool {
	in, copies := operandsOf(m, "Identity", 1)
	if t := im.tensors[in[0]]; copies && t != nil && t.role == constantRole {
		im.overridable[outputOf(m)] = im.overridable[in[0]]
		return true
	}
	return m.text(nodeOperator) == "Constant"
}

// readNext reads an activation or a single node. It returns how many nodes it took or, with an error,
// how many come before the one at fault.
func (im *importer) readNext(nodes []message, place int) (int, error) {
	if taken, err := im.readLabelled(nodes[place:]); err != nil {
		return 0, err
	} else if taken > 0 {
		return taken, nil
	}
	if im.startsFormula(place, nodes[place]) {
		if taken, err := im.readFormula(nodes, place); taken > 0 || err != nil {
			return taken, err
		}
	}
	if err := im.readNode(nodes[place]); err != nil {
		return 0, err
	}
	return 1, nil
}

// noteUses counts the nodes that read each tensor's numbers, and finds the last. The outputs are read after all.
func (im *importer) noteUses(nodes, outputs []message) {
	im.uses, im.lastUse = map[string]int{}, map[string]int{}
	for i, m := range nodes {
		for _, name := range numbersRead(m) {
			im.uses[name], im.lastUse[name] = im.uses[name]+1, i
		}
		im.absorbing, im.gathersND = im.absorbing || absorbs(m), im.gathersND || m.text(nodeOperator) == "GatherND"
	}
	for _, output := range outputs {
		name := output.text(valueName)
		im.uses[name], im.lastUse[name] = im.uses[name]+1, len(nodes)
	}
}
