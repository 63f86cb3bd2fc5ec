import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./theme/tokens.css";
import "./theme/base.css";
import "./components/components.css";
import { queryClient } from "./api/cache";
import { takeTokenFromAddress } from "./api/token";
import { App } from "./shell/App";
import { startTheme } from "./theme/theme";

takeTokenFromAddress();
startTheme();

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <App />
      </QueryClientProvider>
    </StrictMode>,
  );
}
