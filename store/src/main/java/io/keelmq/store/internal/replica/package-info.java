/** The store as one copy of a replicated log. It knows nothing of how the copies agree. */
@NullMarked
package io.keelmq.store.internal.replica;

import org.jspecify.annotations.NullMarked;
