/** Subscriptions by tag and by SQL92. */
@NullMarked
package io.keelmq.core.internal.filter;

import org.jspecify.annotations.NullMarked;
