/** Reading and changing topics, groups and consumer offsets. */
@NullMarked
package io.keelmq.store.internal.metadata;

import org.jspecify.annotations.NullMarked;
