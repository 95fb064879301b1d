// Package llm calls models behind OpenAI-compatible Chat Completions endpoints.
//
// Resolve turns settings into a Provider. A Client for it settles once, with Probe, how requests must be written.
// After that each call is Turn, which waits for the provider's rate limit, and then Complete or Forward, which
// make exactly one attempt and name its failure. Decode reads the JSON out of a reply.
package llm
