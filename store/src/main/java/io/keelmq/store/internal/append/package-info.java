/** Appends to the CommitLog: stages requests, assigns their offsets, and writes them. */
@NullMarked
package io.keelmq.store.internal.append;

import org.jspecify.annotations.NullMarked;
