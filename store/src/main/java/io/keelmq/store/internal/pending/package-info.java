/** The view that knows what still waits, and roughly until when. */
@NullMarked
package io.keelmq.store.internal.pending;

import org.jspecify.annotations.NullMarked;
