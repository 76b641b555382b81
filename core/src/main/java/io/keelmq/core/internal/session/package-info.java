/** What a front end gives the core about a client: its user, its connection and its event loop. */
@NullMarked
package io.keelmq.core.internal.session;

import org.jspecify.annotations.NullMarked;
