;;; ptx-ts-mode.el --- Major mode for NVIDIA PTX  -*- lexical-binding: t -*-

;; Version: 0.2.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: languages
;; SPDX-License-Identifier: MIT

;;; Commentary:

;; Highlighting, indentation, Imenu and movement by function for PTX, through
;; tree-sitter.  With `ptxq' on the path, M-x eglot starts its language server.

;;; Code:

(require 'treesit)

(defvar eglot-server-programs)

(defgroup ptx nil "NVIDIA PTX." :group 'languages)

(defcustom ptx-ts-mode-indent-offset 8
  "Columns of indentation for each level."
  :type 'natnum
  :safe #'natnump)

(defconst ptx-ts-mode--highlights-file
  (expand-file-name "highlights.scm" (file-name-directory (macroexp-file-name))))

(defun ptx-ts-mode--font-lock-settings ()
  "Make a font-lock rule of each section of the highlights query.
Emacs orders captures by rule, not by pattern, and later sections must win."
  (with-temp-buffer
    (insert-file-contents ptx-ts-mode--highlights-file)
    (mapcan (lambda (section)
              (treesit-font-lock-rules :language 'ptx :feature 'ptx :override t section))
            (split-string (buffer-string) "^;.*" t "[ \n]+"))))

(defvar ptx-ts-mode--indent-rules
  `((ptx
     ((parent-is "comment") no-indent 0)
     ((parent-is "module") column-0 0)
     ((node-is ,(rx bos (or "}" ")" "label") eos)) parent-bol 0)
     ((parent-is ,(rx bos (or "function" "section") eos)) parent-bol 0)
     (catch-all parent-bol ptx-ts-mode-indent-offset))))

(defvar ptx-ts-mode-syntax-table
  (let ((table (make-syntax-table)))
    (modify-syntax-entry ?/ ". 124b" table)
    (modify-syntax-entry ?* ". 23" table)
    (modify-syntax-entry ?\n "> b" table)
    (dolist (symbol '(?% ?$))
      (modify-syntax-entry symbol "_" table))
    ;; The backslash too: PTX strings have no escapes.
    (dolist (punctuation (string-to-list "+-<>=&|\\"))
      (modify-syntax-entry punctuation "." table))
    table))

(defun ptx-ts-mode--function-name (node)
  "Return the name of the function NODE."
  (treesit-node-text (treesit-node-child-by-field-name node "name") t))

;;;###autoload
(define-derived-mode ptx-ts-mode prog-mode "PTX"
  "Major mode for NVIDIA PTX."
  (setq-local comment-start "// ")
  (setq-local comment-start-skip (rx "/" (or (+ "/") (+ "*")) (* blank)))
  (when (treesit-ready-p 'ptx)
    (treesit-parser-create 'ptx)
    (setq-local treesit-font-lock-settings (ptx-ts-mode--font-lock-settings))
    (setq-local treesit-font-lock-feature-list '((ptx)))
    (setq-local treesit-simple-indent-rules ptx-ts-mode--indent-rules)
    (setq-local treesit-defun-type-regexp (rx bos "function" eos))
    (setq-local treesit-defun-name-function #'ptx-ts-mode--function-name)
    (setq-local treesit-simple-imenu-settings `((nil ,treesit-defun-type-regexp nil nil)))
    (treesit-major-mode-setup)))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.ptx\\'" . ptx-ts-mode))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs '(ptx-ts-mode "ptxq" "lsp")))

(provide 'ptx-ts-mode)

;;; ptx-ts-mode.el ends here
