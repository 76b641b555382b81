/** Serves the requests of admin tools. */
@NullMarked
package io.keelmq.remoting.internal.admin;

import org.jspecify.annotations.NullMarked;
