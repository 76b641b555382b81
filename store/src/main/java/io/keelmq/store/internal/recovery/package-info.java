/** From whatever is on disk to a store that can serve. */
@NullMarked
package io.keelmq.store.internal.recovery;

import org.jspecify.annotations.NullMarked;
