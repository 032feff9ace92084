//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// PROBE sets each byte of out whose position, at AX+at, passes.
#define PROBE(at, out) \
	VPOR     at(R8)(AX*1), Y0, out; \
	VPOR     at(R9)(AX*1), Y1, Y8;  \
	VPOR     at(R10)(AX*1), Y2, Y9; \
	VPCMPEQB Y3, out, out;          \
	VPCMPEQB Y4, Y8, Y8;            \
	VPCMPEQB Y5, Y9, Y9;            \
	VPAND    Y8, out, out;          \
	VPAND    Y9, out, out

// func probeVector(hay *byte, n int, p *Probe) int
TEXT ·probeVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVQ         p+16(FP), DI
	MOVQ         Probe_Offsets+0(DI), R8
	MOVQ         Probe_Offsets+8(DI), R9
	MOVQ         Probe_Offsets+16(DI), R10
	ADDQ         SI, R8
	ADDQ         SI, R9
	ADDQ         SI, R10
	VPBROADCASTB Probe_Masks+0(DI), Y0
	VPBROADCASTB Probe_Masks+1(DI), Y1
	VPBROADCASTB Probe_Masks+2(DI), Y2
	VPBROADCASTB Probe_Values+0(DI), Y3
	VPBROADCASTB Probe_Values+1(DI), Y4
	VPBROADCASTB Probe_Values+2(DI), Y5
	XORL         AX, AX
	SUBQ         $32, CX                   // the last vector
	LEAQ         -32(CX), DX               // the last pair of vectors
	JMP          more

	PCALIGN $32

pair:
	PROBE(0, Y6)
	PROBE(32, Y7)
	VPOR      Y6, Y7, Y8
	VPMOVMSKB Y8, BX
	TESTL     BX, BX
	JNZ       foundInPair
	ADDQ      $64, AX

more:
	CMPQ AX, DX
	JLE  pair

single:
	CMPQ      AX, CX
	CMOVQGT   CX, AX
	PROBE(0, Y6)
	VPMOVMSKB Y6, BX
	TESTL     BX, BX
	JNZ       found
	CMPQ      AX, CX
	LEAQ      32(AX), AX
	JLT       single
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

foundInPair:
	VPMOVMSKB Y6, DX
	SHLQ      $32, BX
	ORQ       DX, BX

found:
	TZCNTQ BX, BX
	ADDQ   BX, AX
	MOVQ   AX, ret+24(FP)
	VZEROUPPER
	RET

// BUCKETS sets out to the buckets that allow each byte from base+AX.
#define BUCKETS(base, low, high, out) \
	VMOVDQU (base)(AX*1), out; \
	VPSRLW  $4, out, Y12;      \
	VPAND   Y8, out, out;      \
	VPAND   Y8, Y12, Y12;      \
	VPSHUFB out, low, out;     \
	VPSHUFB Y12, high, Y12;    \
	VPAND   Y12, out, out

#define NARROW(base, low, high) \
	BUCKETS(base, low, high, Y11); \
	VPAND Y11, Y10, Y10

// func teddyVector(hay *byte, n int, t *Teddy) int
TEXT ·teddyVector(SB), NOSPLIT, $0-32
	MOVQ           hay+0(FP), SI
	MOVQ           n+8(FP), CX
	MOVQ           t+16(FP), DI
	MOVQ           Teddy_Offsets+0(DI), R8
	MOVQ           Teddy_Offsets+8(DI), R9
	MOVQ           Teddy_Offsets+16(DI), R10
	MOVQ           Teddy_Offsets+24(DI), R11
	MOVQ           Teddy_Width(DI), DX
	ADDQ           SI, R8
	ADDQ           SI, R9
	ADDQ           SI, R10
	ADDQ           SI, R11
	VBROADCASTI128 Teddy_Low+0(DI), Y0
	VBROADCASTI128 Teddy_Low+16(DI), Y1
	VBROADCASTI128 Teddy_Low+32(DI), Y2
	VBROADCASTI128 Teddy_Low+48(DI), Y3
	VBROADCASTI128 Teddy_High+0(DI), Y4
	VBROADCASTI128 Teddy_High+16(DI), Y5
	VBROADCASTI128 Teddy_High+32(DI), Y6
	VBROADCASTI128 Teddy_High+48(DI), Y7
	MOVL           $15, AX
	VMOVD          AX, X8
	VPBROADCASTB   X8, Y8
	VPXOR          Y9, Y9, Y9
	XORL           AX, AX
	SUBQ           $32, CX                    // the last vector

	PCALIGN $32

loop:
	BUCKETS(R8, Y0, Y4, Y10)
	NARROW(R9, Y1, Y5)
	NARROW(R10, Y2, Y6)
	CMPQ DX, $3
	JEQ  test
	NARROW(R11, Y3, Y7)

test:
	VPCMPEQB  Y9, Y10, Y10
	VPMOVMSKB Y10, BX
	INCL      BX                // carries up to the first position with a bucket
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JLE       loop
	SUBQ      $32, AX
	CMPQ      AX, CX
	MOVQ      CX, AX
	JLT       loop
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

found:
	TZCNTL BX, BX
	ADDQ   BX, AX
	MOVQ   AX, ret+24(FP)
	VZEROUPPER
	RET

// func lastIndexVector(hay *byte, n int, b byte) int
TEXT ·lastIndexVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), AX
	VPBROADCASTB b+16(FP), Y0
	XORL         DX, DX

loop:
	SUBQ      $32, AX
	CMOVQLT   DX, AX
	VPCMPEQB  (SI)(AX*1), Y0, Y1
	VPMOVMSKB Y1, BX
	TESTL     BX, BX
	JNZ       found
	TESTQ     AX, AX
	JNZ       loop
	MOVQ      $-1, ret+24(FP)
	VZEROUPPER
	RET

found:
	BSRL BX, BX
	ADDQ BX, AX
	MOVQ AX, ret+24(FP)
	VZEROUPPER
	RET

// func countVector(hay *byte, n int, b byte) int
TEXT ·countVector(SB), NOSPLIT, $0-32
	MOVQ         hay+0(FP), SI
	MOVQ         n+8(FP), CX
	VPBROADCASTB b+16(FP), Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2    // four running totals
	JMP          more

	PCALIGN $32

four:
	VPCMPEQB (SI), Y0, Y3
	VPCMPEQB 32(SI), Y0, Y4
	VPCMPEQB 64(SI), Y0, Y5
	VPCMPEQB 96(SI), Y0, Y6
	VPADDB   Y4, Y3, Y3
	VPADDB   Y6, Y5, Y5
	VPADDB   Y5, Y3, Y3
	VPABSB   Y3, Y3
	VPSADBW  Y1, Y3, Y3
	VPADDQ   Y3, Y2, Y2
	ADDQ     $128, SI
	SUBQ     $128, CX

more:
	CMPQ         CX, $128
	JGE          four
	VEXTRACTI128 $1, Y2, X3
	VPADDQ       X3, X2, X2
	VPEXTRQ      $1, X2, BX
	VMOVQ        X2, AX
	ADDQ         BX, AX

single:
	CMPQ      CX, $32
	JLT       rest
	VPCMPEQB  (SI), Y0, Y3
	VPMOVMSKB Y3, BX
	POPCNTL   BX, BX
	ADDQ      BX, AX
	ADDQ      $32, SI
	SUBQ      $32, CX
	JMP       single

rest:
	// Only the last CX bytes of the last vector are new.
	VPCMPEQB  -32(SI)(CX*1), Y0, Y3
	VPMOVMSKB Y3, BX
	SHLQ      CX, BX
	SHRQ      $32, BX
	POPCNTL   BX, BX
	ADDQ      BX, AX
	MOVQ      AX, ret+24(FP)
	VZEROUPPER
	RET
