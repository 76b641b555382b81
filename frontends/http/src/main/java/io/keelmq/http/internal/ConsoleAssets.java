package io.keelmq.http.internal;

import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the web console's HTML, scripts and styles from the class path. */
final class ConsoleAssets {
    private static final Pattern NAME = Pattern.compile("/([a-z-]+|uPlot\\.[a-z]+)\\.(html|css|js|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    private ConsoleAssets() {}

    static HttpResult at(String path) throws IOException {
        Matcher name = NAME.matcher(path.equals("/") ? "/index.html" : path);
        if (name.matches()) {
            String folder = name.group(1).startsWith("uPlot") ? chartsFolder() : "/io/keelmq/http/console";
            try (InputStream file = ConsoleAssets.class.getResourceAsStream(folder + name.group())) {
                if (file != null) {
                    return new HttpResult(
                            HttpResponseStatus.OK, TYPES.get(name.group(2)) + "; charset=utf-8", file.readAllBytes());
                }
            }
        }
        return HttpResult.error(HttpResponseStatus.NOT_FOUND, "there is no such page");
    }

    private static String chartsFolder() throws IOException {
        java.util.Properties webJar = new java.util.Properties();
        try (InputStream file =
                ConsoleAssets.class.getResourceAsStream("/META-INF/maven/org.webjars.npm/uplot/pom.properties")) {
            if (file != null) {
                webJar.load(file);
            }
        }
        return "/META-INF/resources/webjars/uplot/" + webJar.getProperty("version") + "/dist";
    }
}
