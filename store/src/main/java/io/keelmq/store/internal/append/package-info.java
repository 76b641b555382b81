/** The way into the log: staging, sequencing and writing. */
@NullMarked
package io.keelmq.store.internal.append;

import org.jspecify.annotations.NullMarked;
