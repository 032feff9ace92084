// Package sys holds system calls that differ by platform.
package sys
