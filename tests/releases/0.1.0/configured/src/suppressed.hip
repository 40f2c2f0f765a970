int beside() { return cudaErrorNotReady; }  // hiplint: ignore[untranslated-error-symbol] a reason

// hiplint: ignore[untranslated-error-symbol]
int above() {
  return cudaErrorNotReady;
}

#define IN_MACRO cudaErrorNotReady /* hiplint: ignore[untranslated-error-symbol] */
int used() { return IN_MACRO; }
