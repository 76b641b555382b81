/** Filters messages by tag and by SQL92 condition. */
@NullMarked
package io.keelmq.core.internal.filter;

import org.jspecify.annotations.NullMarked;
