/** Reads messages for pulls and searches. Every record is verified before it is served. */
@NullMarked
package io.keelmq.store.internal.read;

import org.jspecify.annotations.NullMarked;
