int d() { return cudaErrorNotReady; }  // Größe für Müller
