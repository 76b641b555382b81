/** Tells, from memory alone, that a message sent to a topic with de-duplication is not a duplicate. */
@NullMarked
package io.keelmq.store.internal.dedup;

import org.jspecify.annotations.NullMarked;
