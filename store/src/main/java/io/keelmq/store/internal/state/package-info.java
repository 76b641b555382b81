/** Topics, groups and offsets: the records that state them, and the view that holds them. */
@NullMarked
package io.keelmq.store.internal.state;

import org.jspecify.annotations.NullMarked;
