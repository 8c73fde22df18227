"""The functions of LLVM's C API that kermes uses, each bound on its first call."""

import ctypes
import functools
import os
from typing import Any

from kermes import toolchain

_TYPES = {
    "v": None,
    "p": ctypes.c_void_p,  # any handle, array or out-parameter
    "s": ctypes.c_char_p,
    "i": ctypes.c_int,  # also enums and LLVMBool
    "u": ctypes.c_uint,
    "z": ctypes.c_size_t,
    "q": ctypes.c_uint64,
    "l": ctypes.c_int64,
    "d": ctypes.c_double,
}

# "result:parameters" in the letters above, and the functions that have it, less the LLVM prefix.
_SIGNATURES = {
    "v:": """InitializeAMDGPUTargetInfo InitializeAMDGPUTarget InitializeAMDGPUTargetMC
        InitializeAMDGPUAsmPrinter InitializeAMDGPUAsmParser InitializeAMDGPUDisassembler""",
    "p:": "ContextCreate CreatePassBuilderOptions",
    "v:p": """ContextDispose DisposeModule DisposeBuilder DisposeMemoryBuffer DisposeMessage
        DisposeErrorMessage DisposePassBuilderOptions DisposeTargetData DeleteFunction DeleteGlobal
        InstructionEraseFromParent InstructionRemoveFromParent DeleteBasicBlock
        RemoveBasicBlockFromParent DisposeValueMetadataEntries GlobalClearMetadata DisposeBinary
        DisposeSectionIterator MoveToNextSection DisposeTargetMachine""",
    "p:p": """CloneModule GetModuleContext GetFirstFunction GetNextFunction GetFirstGlobal
        GetNextGlobal GetFirstGlobalAlias GetNextGlobalAlias AliasGetAliasee GetFirstBasicBlock
        GetNextBasicBlock GetEntryBasicBlock GetFirstInstruction GetNextInstruction
        GetPreviousInstruction GetLastInstruction GetBasicBlockTerminator GetInstructionParent
        GetBasicBlockParent GetGlobalParent GetFirstUse GetNextUse GetUser TypeOf GetElementType
        GetReturnType GlobalGetValueType GetInitializer GetCalledValue GetCalledFunctionType
        GetAllocatedType GetGEPSourceElementType GetCondition BasicBlockAsValue ValueAsBasicBlock
        InstructionClone InstructionGetDebugLoc GetSubprogram DILocationGetScope
        DILocationGetInlinedAt DIScopeGetFile ValueAsMetadata GetTypeAttributeValue IsAInstruction
        IsACallInst IsAAllocaInst IsALoadInst IsAStoreInst IsAPHINode IsAInlineAsm IsAFunction
        IsAGlobalVariable IsAGlobalValue IsAConstant IsAConstantInt IsAConstantFP IsAUser
        IsAConstantExpr IsAArgument IsAUndefValue IsAIntrinsicInst IsAMemIntrinsic
        GetInlineAsmFunctionType ConstNull ConstAllOnes GetUndef GetPoison VoidTypeInContext
        HalfTypeInContext FloatTypeInContext DoubleTypeInContext CreateBuilderInContext BuildRetVoid
        BuildUnreachable GetInsertBlock GetModuleDataLayout CreateTargetDataLayout
        WriteBitcodeToMemoryBuffer GetBufferStart PrintModuleToString PrintValueToString
        PrintTypeToString GetErrorMessage GetDiagInfoDescription GetComdat
        ObjectFileCopySectionIterator GetSectionContents""",
    "s:p": "GetTarget GetDataLayoutStr GetSection GetStructName GetSectionName",
    "i:p": """GetInstructionOpcode GetConstOpcode GetTypeKind GetValueKind GetNumOperands
        IsDeclaration GetLinkage GetVisibility IsGlobalConstant IsExternallyInitialized
        IsPackedStruct IsFunctionVarArg IsNull IsInBounds TypeIsSized GetVolatile IsAtomic
        GetOrdering GetAtomicRMWBinOp GetICmpPredicate GetFCmpPredicate GetUnnamedAddress
        IsConditional GetInlineAsmHasSideEffects StripModuleDebugInfo GetDiagInfoSeverity
        IsStringAttribute IsEnumAttribute IsTypeAttribute CanValueUseFastMathFlags GetExact
        GetIsDisjoint GetCmpXchgSuccessOrdering""",
    "u:p": """CountParams CountParamTypes CountStructElementTypes CountIncoming CountBasicBlocks
        GetNumArgOperands GetNumSuccessors GetIntTypeWidth GetPointerAddressSpace GetVectorSize
        GetAlignment GetFunctionCallConv GetInstructionCallConv GetIntrinsicID GetAtomicSyncScopeID
        GetDebugLocLine GetDebugLocColumn DILocationGetLine DILocationGetColumn DISubprogramGetLine
        GetEnumAttributeKind GetFastMathFlags GEPGetNoWrapFlags GetNumIndices
        GetMDNodeNumOperands""",
    "z:p": "GetBufferSize",
    "q:p": "ConstIntGetZExtValue GetArrayLength2 GetEnumAttributeValue GetSectionSize",
    "l:p": "ConstIntGetSExtValue",
    "p:s": "CreateTargetData",
    "p:ps": "GetNamedFunction GetNamedGlobal GetOrInsertComdat",
    "v:ps": "SetTarget SetDataLayout SetSection",
    "p:pu": """GetOperand GetParam GetSuccessor GetIncomingValue GetIncomingBlock GetMetadata
        StructGetTypeAtIndex GetAggregateElement IntTypeInContext PointerTypeInContext
        ValueMetadataEntriesGetMetadata VectorType""",
    "p:pp": """GetValueName2 GetInlineAsmAsmString GetInlineAsmConstraintString GetAsString
        GetDebugLocFilename GetDebugLocDirectory DIFileGetFilename DIFileGetDirectory GetMDString
        GetStringAttributeKind GetStringAttributeValue GlobalCopyAllMetadata MetadataAsValue
        GetSourceFileName ConstAddrSpaceCast ConstPtrToInt ConstIntToPtr BuildRet BuildBr""",
    "v:pp": """ReplaceAllUsesWith SetInitializer PositionBuilderBefore PositionBuilderAtEnd
        SetCurrentDebugLocation2 InstructionSetDebugLoc SetSubprogram AppendExistingBasicBlock
        InsertIntoBuilder GetParamTypes SetModuleDataLayout SetComdat MoveBasicBlockAfter
        MoveBasicBlockBefore GetMDNodeOperands""",
    "v:pi": """SetLinkage SetVisibility SetGlobalConstant SetExternallyInitialized SetVolatile
        SetOrdering SetCmpXchgSuccessOrdering SetUnnamedAddress SetTailCallKind
        ContextSetDiscardValueNames
        PassBuilderOptionsSetLoopUnrolling PassBuilderOptionsSetSLPVectorization
        PassBuilderOptionsSetLoopVectorization PassBuilderOptionsSetLoopInterleaving""",
    "v:pu": """SetAlignment SetFunctionCallConv SetInstructionCallConv SetAtomicSyncScopeID
        SetFastMathFlags GEPSetNoWrapFlags GlobalEraseMetadata""",
    "v:pup": """SetOperand SetSuccessor SetMetadata GlobalSetMetadata AddAttributeAtIndex
        AddCallSiteAttribute GetAttributesAtIndex GetCallSiteAttributes""",
    "v:puu": "RemoveEnumAttributeAtIndex RemoveCallSiteEnumAttribute",
    "p:puu": "GetEnumAttributeAtIndex GetCallSiteEnumAttribute",
    "u:pu": "GetAttributeCountAtIndex GetCallSiteAttributeCount ValueMetadataEntriesGetKind",
    "v:pusu": "RemoveStringAttributeAtIndex RemoveCallSiteStringAttribute",
    "p:pusu": "GetStringAttributeAtIndex",
    "p:puq": "CreateEnumAttribute",
    "p:pup": "CreateTypeAttribute",
    "p:psusu": "CreateStringAttribute",
    "u:sz": "GetEnumAttributeKindForName LookupIntrinsicID",
    "u:psu": "GetMDKindIDInContext",
    "u:psz": "GetSyncScopeID",
    "v:psz": "SetValueName2 SetSourceFileName AppendModuleInlineAsm",
    "p:psz": "GetNamedGlobalAlias MDStringInContext2 GetModuleFlag",
    "p:ppz": "MDNodeInContext2",
    "v:piszp": "AddModuleFlag",
    "p:pupz": "GetIntrinsicDeclaration",
    "p:psp": "AddFunction",
    "p:ppsu": "AddGlobalInAddressSpace",
    "p:pq": "ArrayType2",
    "p:pqi": "ConstInt",
    "p:pd": "ConstReal",
    "p:ppq": "ConstArray2",
    "p:pszi": "ConstStringInContext2",
    "p:ppui": "FunctionType StructTypeInContext ConstStructInContext",
    "p:pppu": "ConstGEP2 BuildSwitch",
    "v:pppu": "AddIncoming",
    "q:pp": "ABISizeOfType",
    "u:pp": "ABIAlignmentOfType",
    "q:ppu": "OffsetOfElement",
    "p:pps": """AppendBasicBlockInContext BuildAlloca BuildPhi BuildFreeze BuildNot
        InsertBasicBlockInContext""",
    "p:ppps": "BuildLoad2 BuildArrayAlloca BuildExtractElement",
    "p:ppp": "BuildStore CreateBinary",
    "p:pppp": "BuildCondBr RunPasses RunPassesOnFunction",
    "p:pipps": "BuildBinOp BuildCast BuildICmp BuildFCmp",
    "p:pppps": "BuildSelect BuildInsertElement",
    "p:pppis": "BuildIntCast2",
    "p:ppus": "BuildExtractValue",
    "p:pppus": "BuildInsertValue",
    "p:ppppus": "BuildCall2 BuildGEP2",
    "p:ppupup": "BuildMemCpy",
    "p:pius": "BuildFenceSyncScope",
    "p:szsi": "CreateMemoryBufferWithMemoryRange",
    "p:szs": "CreateMemoryBufferWithMemoryRangeCopy",
    "i:pp": "LinkModules2 ObjectFileIsSectionIteratorAtEnd",
    "i:ppp": "ParseBitcodeInContext2 GetBitcodeModuleInContext2 GetTargetFromTriple",
    "i:pppp": "ParseIRInContext",
    "i:pip": "VerifyModule",
    "v:ppp": "ContextSetDiagnosticHandler AddCase",
    "p:psssiii": "CreateTargetMachine",
    "i:ppipp": "TargetMachineEmitToMemoryBuffer",
    "p:ssspipp": "CreateDisasmCPUFeatures",
    "p:pszsziiii": "GetInlineAsm",
    "z:ppqqpz": "DisasmInstruction",
}

# These let other threads run. For the quick ones, handing Python's lock over costs more than they.
_SLOW = """RunPasses RunPassesOnFunction TargetMachineEmitToMemoryBuffer ParseBitcodeInContext2
    GetBitcodeModuleInContext2 ParseIRInContext LinkModules2 WriteBitcodeToMemoryBuffer VerifyModule
    StripModuleDebugInfo PrintModuleToString ContextDispose"""

# LLVM takes these once in a process.
OPTIONS = (
    "-expand-variadics-override=lowering",
    # Local arrays would take up shared memory that a launch may ask for.
    "-disable-promote-alloca-to-lds",
    # The vectoriser would copy each `i += blockDim.x` loop, for blocks of one thread.
    "-enable-mem-access-versioning=false",
)


@ctypes.CFUNCTYPE(None, ctypes.c_char_p)  # type: ignore[untyped-decorator]
def _give_up(reason: bytes) -> None:
    """LLVM cannot go on after this, and would dump core."""
    os.write(2, b"kermes: error: LLVM cannot compile this program: %s\n" % reason)
    os._exit(1)


@functools.cache
def _library() -> tuple[ctypes.CDLL, dict[str, str]]:
    signatures = {name: key for key, names in _SIGNATURES.items() for name in names.split()}
    library = ctypes.CDLL(str(toolchain.libllvm()))
    options = (ctypes.c_char_p * (1 + len(OPTIONS)))(b"kermes", *map(str.encode, OPTIONS))
    library.LLVMParseCommandLineOptions(len(options), options, None)
    library.LLVMInstallFatalErrorHandler(_give_up)
    return library, signatures


class _Api:
    """`c.GetOperand(...)` calls `LLVMGetOperand`. A handle is an int, and null is None."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        library, signatures = _library()
        result, parameters = signatures[name].split(":")
        prototype = ctypes.CFUNCTYPE if name in _SLOW.split() else ctypes.PYFUNCTYPE
        kinds = [kind for letter in parameters if (kind := _TYPES[letter])]
        function = prototype(_TYPES[result], *kinds)((f"LLVM{name}", library))
        setattr(self, name, function)
        return function


c = _Api()
