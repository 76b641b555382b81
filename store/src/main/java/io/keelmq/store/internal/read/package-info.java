/** Pulls and look-ups. Every record is checked before it is served. */
@NullMarked
package io.keelmq.store.internal.read;

import org.jspecify.annotations.NullMarked;
