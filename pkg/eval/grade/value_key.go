package grade

import (
	"github.com/cespare/xxhash/v2"
	"github.com/masbench/masbench/proto/pb"
)

// Values are compared by 64-bit keys, and multisets of them by the keys' sum.

const nullKey = 0x6e756c6c6e756c6c

func rowKey(row *pb.Row) (key uint64) {
	for _, cell := range row.GetCells() {
		key = mix(key, textKey(cell))
	}
	return key
}

func textKey(cell *pb.Cell) uint64 {
	if cell.GetNull() {
		return nullKey
	}
	return keyOf(asLabel, cell.GetText())
}

// keyOf keeps equal text apart when it stands for different kinds of value.
func keyOf(kind valueKind, text string) uint64 { return mix(uint64(kind), xxhash.Sum64String(text)) }

func keyOfCount(kind valueKind, count int64) uint64 { return mix(uint64(kind), uint64(count)) }

// mix combines two keys in order, with the finaliser of SplitMix64.
func mix(a, b uint64) uint64 {
	x := (a+1)*0x9e3779b97f4a7c15 + b
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func sum(keys []uint64) (total uint64) {
	for _, key := range keys {
		total += key
	}
	return total
}
