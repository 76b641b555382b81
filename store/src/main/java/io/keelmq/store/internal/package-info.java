/** The store as the broker and the tools see it; {@code MessageStore} is the way in. Not part of the public API. */
@NullMarked
package io.keelmq.store.internal;

import org.jspecify.annotations.NullMarked;
