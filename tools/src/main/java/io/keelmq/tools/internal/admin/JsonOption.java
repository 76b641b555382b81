package io.keelmq.tools.internal.admin;

import com.alibaba.fastjson2.JSONObject;
import io.keelmq.tools.internal.SafeText;
import io.keelmq.tools.internal.Terminal;
import picocli.CommandLine.Option;

/** The option of every command that prints something a script may want. */
final class JsonOption {
    @Option(names = "--json", description = "Print JSON, one object a line.")
    boolean on;

    /** Says what a command has done: as the sentence, or as an object with {@code done} and the names and values given in turn. */
    void done(Terminal terminal, String sentence, String what, Object... pairs) {
        JSONObject json = JSONObject.of("done", what);
        for (int i = 0; i < pairs.length; i += 2) {
            json.put(pairs[i].toString(), pairs[i + 1]);
        }
        terminal.out().println(on ? SafeText.json(json.toString()) : SafeText.line(sentence));
    }
}
