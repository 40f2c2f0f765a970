int e() { return cudaErrorNotReady; }  // ƒ[ƒv‚Ì•\
