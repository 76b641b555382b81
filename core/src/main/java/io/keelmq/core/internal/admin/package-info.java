/** Serves operators: the named operations of the JSON API, and typed status for other brokers' admin tools. */
@NullMarked
package io.keelmq.core.internal.admin;

import org.jspecify.annotations.NullMarked;
