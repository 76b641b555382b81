/** Holds the derived index of which records are still pending, and roughly until when. */
@NullMarked
package io.keelmq.store.internal.pending;

import org.jspecify.annotations.NullMarked;
