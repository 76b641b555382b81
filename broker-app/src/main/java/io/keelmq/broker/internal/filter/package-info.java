/** Subscriptions by tag and by SQL92. */
@NullMarked
package io.keelmq.broker.internal.filter;

import org.jspecify.annotations.NullMarked;
