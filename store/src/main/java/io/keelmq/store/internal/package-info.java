/** Opens, wires and runs the store. {@code MessageStore} is the entry point. Not part of the public API. */
@NullMarked
package io.keelmq.store.internal;

import org.jspecify.annotations.NullMarked;
